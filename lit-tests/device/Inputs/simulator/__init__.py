"""Runs on the host what `inkpass-opt --gpu` makes of OpenCL C. `program.Program` is the way in."""
