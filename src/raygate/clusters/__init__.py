"""Embedded, kind and existing clusters, behind one protocol."""
