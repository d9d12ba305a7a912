"""From green-screen footage to labelled pictures of drones: keying, poses and compositing."""
