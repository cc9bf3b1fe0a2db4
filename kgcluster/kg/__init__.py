"""The RDF side: vocabulary, store, and everything that is written into it."""
