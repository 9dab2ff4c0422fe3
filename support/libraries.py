"""What to say when a library is missing, as it may be after a light install."""

import importlib.metadata
import re

# Where the name to import is not the name to install.
_PACKAGES = {"pil": "pillow", "pyspiel": "open-spiel", "google": "onnx", "starlette": "fastapi"}


def how_to_install(error: ModuleNotFoundError, needed_by: str) -> str:
    """One sentence, or "" if the module is not from one of bidzoo's requirements."""
    module = (error.name or "").partition(".")[0].lower()
    package = _PACKAGES.get(module, module.replace("_", "-"))
    for requirement in importlib.metadata.requires("bidzoo") or []:
        if re.split(r"[^\w-]", requirement)[0] == package:
            extra = re.search(r'extra == "(.+)"', requirement)
            whole = f'".[{extra[1]}]"' if extra else "."
            return (
                f"{needed_by} needs {package}, which is not installed: run `pip install {package}`, "
                f"or get all that it needs with `pip install {whole}` in bidzoo's folder."
            )
    return ""
