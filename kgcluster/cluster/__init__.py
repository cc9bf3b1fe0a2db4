"""Matrices in, partitions out. Nothing here knows RDF or the parser."""
