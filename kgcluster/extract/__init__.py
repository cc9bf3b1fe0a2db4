"""Files to documents, and documents to annotations and vectors."""
