"""A, R and EAO by vot-toolkit, through its API so that it checks for no updates. Usage: WORKSPACE"""

import sys
from concurrent.futures import ThreadPoolExecutor

from cachetools import LRUCache
from vot.analysis import AnalysisProcessor, process_stack_analyses
from vot.workspace import Workspace

workspace = Workspace.load(sys.argv[1])
trackers = workspace.list_results(workspace.registry)
with ThreadPoolExecutor(1) as executor, AnalysisProcessor(executor, LRUCache(1000)):
    results = process_stack_analyses(workspace, trackers)
for analyses in results.values():
    for grid in analyses.values():
        print([grid[index, 0][:2] for index in range(len(trackers))])
