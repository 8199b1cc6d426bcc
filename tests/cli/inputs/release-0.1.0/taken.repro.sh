#!/bin/sh
/usr/bin/inkpass-opt '--passes=globaloffset' '--target-file=/project/target.toml' '--timeout=60' '--memory-limit=4G' '--inline-threshold=5' --disable-output /project/taken.repro.ll
