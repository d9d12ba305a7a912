"""Makes data sets and cut-outs: by rendering, filming, keying, compositing and translating."""
