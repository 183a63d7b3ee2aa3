"""Turns a config into jobs, and tells which of their results on disk still stand. Steps import these names."""

from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.graph import NOT_APPLICABLE, NOT_SUPPLIED, Unavailable
from docfuse.workflow.plan.job import Job
from docfuse.workflow.plan.task import Seeds, SystemPlan, TaskPlan

__all__ = ["NOT_APPLICABLE", "NOT_SUPPLIED", "Job", "Seeds", "SystemPlan", "TaskPlan", "Unavailable", "summary_of"]
