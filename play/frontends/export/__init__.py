"""Agents for frontends: a JavaScript module, and an ONNX file that describes itself."""

from bidzoo.play.frontends.export.base import GameExport

__all__ = ["GameExport"]
