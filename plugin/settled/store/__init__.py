"""Committed work on disk, under OUTDIR/store."""
