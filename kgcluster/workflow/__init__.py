"""The steps that join the stages. Each takes a Workspace; Corpus and the explorer call them."""
