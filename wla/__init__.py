"""Error bounds for classifiers with few labels. __init__.pyi lists the public names."""

import lazy_loader

# Each name is imported on first use, so the command is ready for Ctrl-C before any library loads.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
