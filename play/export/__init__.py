"""Agents for frontends: a JavaScript module, a self-describing ONNX file, and the views that they take."""
