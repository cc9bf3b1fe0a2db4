"""Lexicons, read from their makers' files into tables."""
