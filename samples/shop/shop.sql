create table customers (
  id integer primary key,
  name text not null,
  email text unique,
  updated timestamp
);

create table orders (
  id integer primary key,
  customer_id integer not null references customers,
  placed date not null,
  status text not null
);

create table order_lines (
  order_id integer not null references orders,
  sku text not null,
  qty integer not null check (qty > 0),
  primary key (order_id, sku)
);
