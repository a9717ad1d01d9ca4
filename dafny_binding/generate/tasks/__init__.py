"""Tasks in words, each with a Dafny signature and tests. docs/tasks.md describes the formats."""

from dafny_binding.generate.tasks.files import read_tasks
from dafny_binding.generate.tasks.task import Task, TaskTests, UnusableTask, task_listing

__all__ = ["Task", "TaskTests", "UnusableTask", "read_tasks", "task_listing"]
