# What each kind of job asks for.

site = plan.config.resources

SMALL = {"mem_mb": 2000, "runtime": 30}
DATA = {"mem_mb": site.memory_mb, "runtime": site.minutes}
INFERENCE = {**DATA, "gpu": min(site.gpus, 1)}
TRAINING = {**DATA, "gpu": site.gpus}
