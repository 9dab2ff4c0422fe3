"""Other people's code: imported agents, the checks on their answers, programs and the sandbox."""
