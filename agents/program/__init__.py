"""Players that are not trusted, each in a process of its own. That contains accidents; it is no sandbox."""

from bidzoo.agents.program.bot import Program
from bidzoo.agents.program.child import Fault, Limits
from bidzoo.agents.program.policy import GuardedPolicy

__all__ = ["Fault", "GuardedPolicy", "Limits", "Program"]
