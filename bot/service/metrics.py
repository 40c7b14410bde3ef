"""What `/metrics` shows. Each process counts its own work; `opcritic_jobs` is read from the shared database."""

from prometheus_client import Counter, Gauge, Histogram

DELIVERIES = Counter("opcritic_deliveries", "Webhook deliveries, by what became of them.", ["outcome"])
DELIVERY_SECONDS = Histogram("opcritic_delivery_seconds", "Time taken to answer a delivery.")
ATTEMPTS = Counter("opcritic_job_attempts", "Attempts at jobs, by how they ended.", ["kind", "outcome"])
ATTEMPT_SECONDS = Histogram(
    "opcritic_job_seconds", "Time taken by an attempt at a job.", ["kind"], buckets=(0.5, 2, 5, 15, 60, 300, 900)
)
JOBS = Gauge("opcritic_jobs", "Jobs that are waiting, running, or have failed for good.", ["state"])
