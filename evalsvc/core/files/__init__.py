"""Stored files, uploads, and the disk that holds them."""
