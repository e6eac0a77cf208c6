"""The VDMA's Layout Interchange Format: 0.11, 1.0 and a draft of 2.0 are read; 1.0 is written.

What LIF says and dispatch does not need stays with each part, as its `lif`. That is how it reaches
the vehicles, and how a file that is written again loses nothing.
"""

from lockstep.formats.layouts.lif.reader import read_lif
from lockstep.formats.layouts.lif.writer import lif_document, lost_in_lif

__all__ = ["lif_document", "lost_in_lif", "read_lif"]
