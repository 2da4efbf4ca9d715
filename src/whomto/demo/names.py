"""People's names, e-mail addresses and cities."""

import numpy as np
import polars as pl
from numpy.random import Generator

from whomto.demo.draws import Array, any_words, numbered, words

# A line for each region, with the same number of names on each.
_GIVEN = """
Olivia James Harper Ethan Grace Noah Chloe Marcus Ruby Owen Hannah Tyler Naomi Caleb
Lena Jonas Freya Lars Anke Felix Ingrid Bram Maren Niklas Sanne Emil Greta Henrik
Priya Arjun Meera Rohan Ananya Vikram Kavya Imran Divya Sanjay Nisha Karthik Farah Aditya
Mei Wei Lin Jun Xinyi Hao Yan Bo Jing Kai Ling Tao Shu Ming
Lucía Mateo Camila Diego Beatriz Rafael Inés Thiago Valeria Andrés Marina João Elena Pablo
Ada Chidi Amara Kwame Zuri Tunde Wanjiru Kofi Nia Emeka Abena Sipho Folake Baraka
Zofia Marek Irina Pavel Kasia Luka Milena Tomasz Oksana Andrei Jana Viktor Dana Piotr
Yuki Haruto Sakura Ren Aiko Kenji Hana Sota Minji Jiho Seoyeon Daiki Emi Takumi
Camille Julien Giulia Matteo Léa Antoine Chiara Luca Manon Hugo Elisa Davide Amélie Rémi
Layla Omar Yasmin Karim Noor Tariq Elif Emre Salma Reza Shirin Youssef Dalia Amir
"""
_FAMILY = """
Walker Bennett Hayes Brooks Murphy Reed Foster Ellis Carter Walsh Griffin Palmer Sutton Boyd
Becker Lindqvist Visser Hoffmann Nyberg Krüger Jansen Dahl Vogel Bakker Holm Richter Berg Smit
Sharma Iyer Patel Reddy Nair Gupta Khan Menon Joshi Das Kapoor Rao Bose Pillai
Chen Wang Liu Zhang Huang Zhou Tan Lim Xu Zhao Wu Guo Ng Yang
García Silva Torres Almeida Rojas Costa Herrera Pereira Vargas Souza Molina Castro Ortiz Lima
Okoro Mensah Adeyemi Kamau Boateng Eze Otieno Dlamini Diallo Mwangi Owusu Bello Ndlovu Obi
Nowak Horvat Kovalenko Popescu Mazur Novotny Petrenko Wójcik Kovács Marić Sokol Zając Bartos Ilić
Tanaka Sato Nakamura Kobayashi Ito Mori Kim Park Choi Hayashi Ogawa Fujita Kang Shimizu
Moreau Rossi Laurent Conti Girard Ferrari Dubois Greco Lefèvre Marino Roux Gallo Perrin Rizzo
Haddad Mansour Yilmaz Nasser Farouk Demir Khalil Rahimi Saleh Kaya Aziz Karimi Hamdan Aydin
"""
_REGIONS, _EACH = 10, 14

CITIES = pl.DataFrame(
    [
        ("New York", "United States", "America/New_York", 40.71, -74.01, 0),
        ("Berlin", "Germany", "Europe/Berlin", 52.52, 13.40, 1),
        ("Bengaluru", "India", "Asia/Kolkata", 12.97, 77.59, 2),
        ("London", "United Kingdom", "Europe/London", 51.51, -0.13, 0),
        ("Singapore", "Singapore", "Asia/Singapore", 1.35, 103.82, 3),
        ("São Paulo", "Brazil", "America/Sao_Paulo", -23.55, -46.63, 4),
        ("Nairobi", "Kenya", "Africa/Nairobi", -1.29, 36.82, 5),
        ("Kraków", "Poland", "Europe/Warsaw", 50.06, 19.94, 6),
        ("Tokyo", "Japan", "Asia/Tokyo", 35.68, 139.69, 7),
        ("Paris", "France", "Europe/Paris", 48.86, 2.35, 8),
        ("Cairo", "Egypt", "Africa/Cairo", 30.04, 31.24, 9),
        ("Seattle", "United States", "America/Los_Angeles", 47.61, -122.33, 0),
        ("Madrid", "Spain", "Europe/Madrid", 40.42, -3.70, 4),
        ("Sydney", "Australia", "Australia/Sydney", -33.87, 151.21, 0),
    ],
    schema=["city", "country", "timezone", "latitude", "longitude", "region"],
    orient="row",
)


def names_and_emails(rng: Generator, city: Array) -> tuple[pl.Series, pl.Series]:
    """Names that lean to each person's city. Most namesakes get another name; e-mails are all distinct."""
    size = len(city)
    local = CITIES["region"].to_numpy()[city]
    region = np.where(rng.random(size) < 0.5, local, rng.integers(_REGIONS, size=size))
    given = words(_GIVEN.split(), region * _EACH + rng.integers(_EACH, size=size))
    family = words(_FAMILY.split(), region * _EACH + rng.integers(_EACH, size=size))
    names = given + " " + family
    for attempt in range(6):
        other = any_words(rng, _FAMILY.split(), size)
        middle = " " + any_words(rng, list("ABCDEFGHJKLMNOPRSTVW"), size) + ". " if attempt in (2, 3, 5) else " "
        longer = given + middle + (family + "-" + other if attempt > 3 else other)
        names = names.zip_with(names.is_first_distinct(), longer)
    plain = names.str.normalize("NFD").str.to_lowercase().str.replace_all("[^a-z -]", "")
    return names, numbered(plain.str.replace_all(" ", "."), "") + "@example.com"
