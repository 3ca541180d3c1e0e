"""Experiments on markets whose truth is known, the recorded results, and published figures."""
