"""Ensembles nominate, the verifier compares, and the decision names a subject or nobody."""
