"""The yardstick for the server: the same framework, server and connection settings, and one durable insert."""

import socket
import sys

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sqlalchemy import Column, MetaData, Table, Text, insert
from starlette.concurrency import run_in_threadpool

from ebbtide.server.serving import configure
from ebbtide.store.database import Database

REPLIES = Table("replies", MetaData(), Column("learner", Text, primary_key=True), Column("id", Text, primary_key=True))


class Reply(BaseModel):
    id: str


def main(db):
    app, engine, insertion = FastAPI(), Database(db).engine, insert(REPLIES)
    REPLIES.create(engine)

    def store(learner, id):
        with engine.connect() as connection:
            connection.execute(insertion, {"learner": learner, "id": id})

    @app.post("/v1/learners/{learner}/responses")
    async def respond(learner: str, reply: Reply) -> Reply:
        await run_in_threadpool(store, learner, reply.id)
        return reply

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(configure(app)).run([listener])


if __name__ == "__main__":
    main(sys.argv[1])
