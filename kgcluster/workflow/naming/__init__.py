"""The parts that describe a cluster: its key words, the phrases that texts make of them, and its marks."""
