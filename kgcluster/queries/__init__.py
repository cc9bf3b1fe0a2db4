"""The packaged SPARQL, and the code that runs it."""
