"""Every task, by its command's name."""

from mlcli.evaluation.tasks.classify import Classify
from mlcli.evaluation.tasks.cluster import Cluster
from mlcli.evaluation.tasks.prepare import Prepare
from mlcli.evaluation.tasks.reduce import Reduce
from mlcli.evaluation.tasks.regress import Regress
from mlcli.evaluation.tasks.task import Task

TASKS = {task.name: task() for task in (Regress, Classify, Cluster, Reduce, Prepare, Task)}
