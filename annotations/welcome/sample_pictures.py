"""Simple drawings of the sample's products."""

from io import BytesIO

from PIL import Image, ImageColor, ImageDraw

SCALE = 8  # drawn large on a 100 x 100 grid, then halved to smooth the edges

# Each stroke is a shape, an ink and numbers: box (corners, radius), oval (corners), poly (points),
# line (points, width), arc (corners, angles, width).
DRAWINGS = {
    "Mugs": "arc dark 56 36 86 68 0 360 6; box main 22 26 68 78 7; oval dark 22 21 68 31; box light 28 38 32 68 2",
    "Kettles": "arc ink 52 30 88 70 270 90 5; poly main 16 30 34 34 32 48; poly main 32 26 68 26 74 76 26 76; box ink 24 76 76 83 3; box ink 42 20 58 26 2; box light 56 38 61 66 2",
    "Pans": "line ink 60 50 94 50 7; oval main 8 20 68 80; oval ink 13 25 63 75; oval dark 31 43 45 57",
    "Bottles": "box ink 42 10 58 22 3; box main 35 22 65 90 9; box dark 35 48 65 62 0; box light 40 28 43 44 1",
    "Dumbbells": "box dark 25 45 75 55 2; box main 10 32 32 68 7; box main 68 32 90 68 7; box light 15 38 18 62 1; box light 73 38 76 62 1",
    "Tents": "poly main 50 20 92 78 8 78; poly dark 50 20 92 78 68 78; poly ink 46 44 58 78 32 78; line ink 4 79 96 79 2",
    "Backpacks": "arc ink 40 10 60 30 180 360 3; box dark 19 52 81 82 5; box main 25 19 75 88 14; box dark 33 56 67 81 5; line light 37 63 63 63 2; line light 36 34 64 34 2",
    "Suitcases": "line ink 41 30 41 9 59 9 59 30 3; oval ink 31 84 40 93; oval ink 60 84 69 93; box main 27 28 73 87 7; line dark 39 36 39 79 2; line dark 50 36 50 79 2; line dark 61 36 61 79 2",
    "T-Shirts": "poly main 36 18 64 18 90 33 81 48 71 43 71 84 29 84 29 43 19 48 10 33; oval dark 38 9 62 30; oval paper 41 8 59 26; box paper 30 5 70 17 0",
    "Socks": "line main 58 18 58 66 32 78 22; oval dark 20 67 43 89; oval dark 52 58 70 77; box light 47 12 69 22 1; line light 47 30 69 30 2",
    "Caps": "oval main 18 28 72 92; box paper 10 62 90 95 0; oval dark 44 54 94 68; oval dark 42 25 49 31; line dark 45 30 52 58 1",
    "Umbrellas": "line ink 50 12 50 80 2; arc ink 36 72 51 88 0 180 3; arc main 10 18 90 90 180 360 36; poly dark 50 18 63 54 37 54",
    "Watches": "box main 39 6 61 94 6; oval ink 28 28 72 72; oval paper 31 31 69 69; line ink 50 36 50 50 60 56 2; box ink 71 47 76 53 1",
    "Sunglasses": "line main 4 40 96 40 4; box main 9 37 46 65 11; box main 54 37 91 65 11; box ink 13 41 42 61 8; box ink 58 41 87 61 8; line light 19 52 26 45 1; line light 64 52 71 45 1",
    "Headphones": "arc dark 19 14 81 86 170 10 6; box ink 26 52 36 84 4; box ink 64 52 74 84 4; box main 13 52 30 84 8; box main 70 52 87 84 8",
    "Speakers": "box main 10 32 90 72 14; oval ink 19 39 45 65; oval ink 55 39 81 65; oval light 28 48 36 56; oval light 64 48 72 56; box dark 42 29 58 33 1",
    "Cases": "box main 29 9 71 91 8; box dark 33 13 52 33 5; oval ink 35 15 43 23; oval ink 42 23 50 31; arc light 39 44 61 66 0 360 1",
    "Lamps": "line ink 50 46 50 84 3; box ink 34 82 66 88 3; poly main 36 14 64 14 77 52 23 52; poly light 39 18 43 18 35 48 30 48",
    "Clocks": "oval main 12 12 88 88; oval paper 19 19 81 81; line ink 36 40 50 50 70 33 3; oval ink 48 22 52 26; oval ink 48 74 52 78; oval ink 22 48 26 52; oval ink 74 48 78 52",
    "Pots": "oval leaf 43 10 57 52; poly leaf 50 54 30 44 22 22 42 32; poly leaf 50 54 70 44 78 22 58 32; poly main 31 56 69 56 63 89 37 89; box dark 27 50 73 60 2",
}  # fmt: skip


def draw_product(name: str, colour: str) -> bytes:
    """A PNG of one of DRAWINGS."""
    red, green, blue = rgb = ImageColor.getrgb(colour)[:3]
    inks: dict[str, str | tuple[int, ...]] = {
        "main": (red, green, blue),
        "dark": tuple(int(part * 0.72) for part in rgb),
        "light": tuple((part + 2 * 255) // 3 for part in rgb),
        "ink": "#33373d",
        "leaf": "#4f9a5b",
        "paper": "#ffffff",
    }
    image = Image.new("RGB", (100 * SCALE, 100 * SCALE), inks["paper"])
    pen = ImageDraw.Draw(image)
    for stroke in DRAWINGS[name].split("; "):
        shape, ink, *numbers = stroke.split()
        at = [int(number) * SCALE for number in numbers]
        match shape:
            case "box":
                pen.rounded_rectangle(at[:4], at[4], inks[ink])
            case "oval":
                pen.ellipse(at, inks[ink])
            case "poly":
                pen.polygon(at, inks[ink])
            case "line":
                pen.line(at[:-1], inks[ink], at[-1], joint="curve")
            case "arc":
                pen.arc(at[:4], int(numbers[4]), int(numbers[5]), inks[ink], at[6])
    png = BytesIO()
    image.reduce(2).save(png, "PNG", compress_level=1)
    return png.getvalue()
