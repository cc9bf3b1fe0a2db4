"""Cluster documents by meaning, and show why."""
