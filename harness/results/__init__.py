"""Result files: reading any toolkit's, and writing our own."""
