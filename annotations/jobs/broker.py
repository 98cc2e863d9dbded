"""The Celery app and its one task, which says only "there is work in this queue"."""

import logging

from celery import Celery
from celery.signals import worker_init, worker_ready
from kombu.exceptions import OperationalError

log = logging.getLogger(__name__)

EMBEDDED = "sqla+"

app = Celery("titlelab")
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name="titlelab.work")
def work(queue: str) -> None:
    from annotations.jobs.worker import work_once  # Celery loads this module before Django's models are ready

    work_once(queue)


def wake(queue: str) -> None:
    try:
        work.apply_async([queue], queue=queue)
    except OperationalError as error:  # the job is stored, and the sweeper will try again
        log.warning("The broker cannot be reached: %s", error)


def broker_is_reachable() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


def reset_embedded_broker() -> None:
    """Drop old messages, which it never deletes, and make its tables before the workers can race to make them."""
    if app.conf.broker_url.startswith(EMBEDDED):
        with app.connection_for_write() as connection:
            for queue in ("io", "generate", "train"):
                connection.default_channel.queue_purge(queue)


@worker_init.connect
def poll_often(**_: object) -> None:
    """The embedded broker polls once a second, and refuses `polling_interval` as a transport option."""
    if app.conf.broker_url.startswith(EMBEDDED):
        from kombu.transport.sqlalchemy import Transport

        Transport.polling_interval = 0.25


@worker_ready.connect
def say_hello(**_: object) -> None:
    from annotations.jobs.presence import announce

    announce(sorted(app.amqp.queues.consume_from))
