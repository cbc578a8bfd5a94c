"""Long work that can be stopped, resumed and run in the background.

kinds       what a kind of job must provide. Start here to add one.
launcher    starts, queues, resumes, retries and cancels a user's jobs
runner      runs one job in this process, under a lease (`leases`)
worker      runs background jobs, which DBOS hands out
store       the jobs table and the jobs' logs
liveness    which runners and workers are alive
outcomes    progress and results, as callers see them
ai_models   a job's language model and embedder
"""
