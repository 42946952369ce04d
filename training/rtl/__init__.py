"""The RTL designs, clean and infected, that the word-level `scan` model learns from."""
