"""The parts of random_rules.py."""
