"""Players that are not trusted, each in a process of its own. Only a sandbox holds against attacks."""

from bidzoo.agents.outside.program.bot import Program, program_agent
from bidzoo.agents.outside.program.child import Fault
from bidzoo.agents.outside.program.policy import GuardedPolicy

__all__ = ["Fault", "GuardedPolicy", "Program", "program_agent"]
