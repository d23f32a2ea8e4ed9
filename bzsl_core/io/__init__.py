"""Files in and out. The names that the app may use are listed in __init__.pyi.

Data is read in three steps. `scan` lists the parts of some files, `propose` gives each part a role,
and `builders` make a data set or new rows of them. `load` then applies the data options.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
