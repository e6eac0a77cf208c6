"""The messages of VDA 5050, in its versions 2.0, 2.1 and 3.0."""
