"""Players that are not trusted, each in a process of its own. Only `sandbox` holds against attacks."""

from bidzoo.agents.program.bot import Program, program_agent
from bidzoo.agents.program.child import Fault, Limits
from bidzoo.agents.program.policy import GuardedPolicy

__all__ = ["Fault", "GuardedPolicy", "Limits", "Program", "program_agent"]
