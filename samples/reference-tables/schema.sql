create table currencies (code text primary key, name text not null);
create table countries (code text primary key, name text not null, currency text not null references currencies);
