"""Presidency positions, to and from plain JSON."""

from bidzoo.envs.presidency_v0.position.hands import deal_secrets
from bidzoo.envs.presidency_v0.position.reading import FIELDS, read
from bidzoo.envs.presidency_v0.position.writing import write

__all__ = ["FIELDS", "deal_secrets", "read", "write"]
