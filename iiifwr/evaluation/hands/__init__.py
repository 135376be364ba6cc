"""The five writer-retrieval experiments of Peer et al., for any hand system on any labelled set."""
