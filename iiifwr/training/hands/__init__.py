"""Training hand systems: the default (`conv*`) and those of Peer et al. (`paper*`)."""
