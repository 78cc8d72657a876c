"""LaSOT's curves by `numpy.loadtxt` and got10k's metric functions. Usage: ROOT RESULT_DIR..."""

import sys
from pathlib import Path

import numpy as np
from got10k.utils.metrics import center_error, rect_iou

root, *folders = map(Path, sys.argv[1:])
names = (root / "testing_set.txt").read_text().split()
truths = [np.loadtxt(root / "annos" / f"{name}.txt", delimiter=",") for name in names]
for folder in folders:
    curves = []
    for name, truth in zip(names, truths, strict=True):
        boxes = np.loadtxt(folder / f"{name}.txt", delimiter=",")[: len(truth)]
        boxes[0] = truth[0]
        size = np.tile(np.maximum(truth[:, 2:], 1), 2)
        success = (rect_iou(boxes, truth)[:, None] > np.linspace(0, 1, 21)).mean(0)
        precision = (center_error(boxes, truth)[:, None] <= np.arange(51)).mean(0)
        normalised = (center_error(boxes / size, truth / size)[:, None] <= np.linspace(0, 0.5, 51)).mean(0)
        curves.append([success.mean(), precision[20], normalised.mean()])
    print(folder.name, np.mean(curves, 0))
