"""Language models as players, through any service that speaks OpenAI's chat API."""

from bidzoo.agents.language.model import LanguageModel
from bidzoo.agents.language.service import Service, ServiceError
from bidzoo.agents.language.settings import Settings

__all__ = ["LanguageModel", "Service", "ServiceError", "Settings"]
