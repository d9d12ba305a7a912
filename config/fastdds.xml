<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS sends through the publisher's shared memory, and its default 512 kB cannot hold one VGA frame.
     This adds room for a frame of 1080p. It leaves the network transports, and so their limits, as they are. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>synfly_frames</transport_id>
      <type>SHM</type>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="synfly" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>synfly_frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
