"""Seeded backends for `torch.compile`, faulty and correct, on which verdicts are measured."""
