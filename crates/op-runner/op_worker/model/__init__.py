"""`op-test model`: a whole module, and the pieces of it that show where it goes wrong."""
