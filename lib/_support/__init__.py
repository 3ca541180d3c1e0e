"""Plumbing that every layer uses: the error for bad input, safe writes and markup."""
