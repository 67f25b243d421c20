"""Bytes to a table, and tables made from other tables."""
