"""An application that keeps a SQLite table `t` through Django or SQLAlchemy.

    orm_client.py django|sqlalchemy DATABASE create|insert|find

`insert` adds row 2. `find` prints, for each of the four rows, the ids that the library's own filters give.
"""

import sys
from datetime import date, datetime, time
from uuid import UUID

ROWS = [
    {"at": at, "day": at.date(), "clock": clock, "flag": flag, "token": UUID(f"0000000000004000800000000000000{digit}")}
    for at, clock, flag, digit in [
        (datetime(2031, 6, 1, 8), time(8), True, "a"),
        (datetime(2031, 6, 2, 9, 0, 0, 123456), time(9, 0, 0, 123456), False, "b"),
        (datetime.combine(date(2031, 6, 3), time()), time(10, 0, 0, 500000), False, "c"),
        (datetime(2031, 6, 4, 8, 0, 0, 250000), time(16, 16), True, "d"),
    ]
]


def with_django(path, step):
    import django
    from django.conf import settings
    from django.db import connection, models

    settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}, USE_TZ=False)
    django.setup()

    class Row(models.Model):
        id = models.IntegerField(primary_key=True)
        at = models.DateTimeField()
        day = models.DateField()
        clock = models.TimeField()
        flag = models.BooleanField()
        token = models.UUIDField()

        class Meta:
            app_label = "shop"
            db_table = "t"

    if step == "create":
        with connection.schema_editor() as editor:
            editor.create_model(Row)
    elif step == "insert":
        Row.objects.create(id=2, **ROWS[1])
    else:
        for row in ROWS:
            print([found.id for found in Row.objects.filter(**row)])


def with_sqlalchemy(path, step):
    import sqlalchemy as sa

    types = {"at": sa.DateTime, "day": sa.Date, "clock": sa.Time, "flag": sa.Boolean, "token": sa.CHAR(32)}
    columns = [sa.Column(name, kind) for name, kind in types.items()]
    table = sa.Table("t", sa.MetaData(), sa.Column("id", sa.Integer, primary_key=True), *columns)
    rows = [{**row, "token": row["token"].hex} for row in ROWS]
    with sa.create_engine(f"sqlite:///{path}").begin() as connection:
        if step == "create":
            table.create(connection)
        elif step == "insert":
            connection.execute(table.insert().values(id=2, **rows[1]))
        else:
            for row in rows:
                print([found.id for found in connection.execute(table.select().filter_by(**row))])


{"django": with_django, "sqlalchemy": with_sqlalchemy}[sys.argv[1]](sys.argv[2], sys.argv[3])
