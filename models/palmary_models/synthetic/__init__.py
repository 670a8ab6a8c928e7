"""Seeded drawings of palms and hands, for tests, examples and benchmarks."""
