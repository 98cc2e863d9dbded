"""The sample's invented products, with titles stuffed the way marketplace sellers stuff them."""

from collections.abc import Iterator
from random import Random

EACH = 10
BRANDS = ("Norvella", "Quillby", "Tarnwick", "Ombrio", "Fennlow", "Zestara", "Brindlo", "Halvik")
COLOURS = {
    "Red": "#c8453c", "Navy": "#2c4270", "Teal": "#23908a", "Mustard": "#d9a52b", "Olive": "#737c3a",
    "Coral": "#ee8068", "Grey": "#858b93", "Purple": "#7a55a3", "Green": "#3f9150", "Blue": "#3d7fd0",
}  # fmt: skip
FILLER = (
    "Hot Sale", "Free Shipping", "New Arrival", "High Quality", "Best Seller", "Wholesale", "Dropshipping",
    "2026 New", "Limited Offer", "Factory Price",
)  # fmt: skip

# category: (product type, sizes, features, uses)
KINDS = {
    "Kitchen > Mugs": ("Coffee Mug", "350ml|450ml", "Ceramic|Dishwasher Safe|Matte Glaze|Large Handle", "for Office|for Tea Lovers"),
    "Kitchen > Kettles": ("Electric Kettle", "1.2L|1.7L", "Stainless Steel|Fast Boil|Auto Shut-Off|Cordless", "for Kitchen|with Filter"),
    "Kitchen > Pans": ("Frying Pan", "24cm|28cm", "Non-Stick|Cast Aluminium|Oven Safe|Soft Grip", "for Induction Hob|with Lid"),
    "Sport > Bottles": ("Water Bottle", "500ml|750ml", "Insulated|Leakproof|Stainless Steel|Wide Mouth", "for Gym|for Hiking"),
    "Sport > Dumbbells": ("Dumbbell", "2kg|5kg", "Neoprene Coated|Non-Slip|Cast Iron|Anti-Roll", "for Home Workout|for Beginners"),
    "Sport > Tents": ("Camping Tent", "2 Person|4 Person", "Waterproof|Lightweight|Double Layer|Quick Pitch", "for Festivals|with Carry Bag"),
    "Bags > Backpacks": ("Laptop Backpack", "20L|28L", "Water Resistant|Anti-Theft|Padded|Recycled Nylon", "for Travel|with USB Port"),
    "Bags > Suitcases": ("Cabin Suitcase", "20 Inch|22 Inch", "Hard Shell|Expandable|Lightweight|Silent Wheels", "for Weekend Trips|with Lock"),
    "Clothing > T-Shirts": ("T-Shirt", "Size M|Size XL", "Organic Cotton|Short Sleeve|Crew Neck|Relaxed Fit", "for Men|for Women"),
    "Clothing > Socks": ("Hiking Socks", "3 Pairs|5 Pairs", "Merino Wool|Cushioned|Breathable|Seamless Toe", "for Winter|for Men"),
    "Clothing > Caps": ("Baseball Cap", "One Size|58cm", "Washed Cotton|Adjustable|Curved Brim|Unisex", "for Summer|for Running"),
    "Accessories > Umbrellas": ("Folding Umbrella", "8 Ribs|10 Ribs", "Windproof|Automatic|Compact|Quick Dry", "for Travel|with Sleeve"),
    "Accessories > Watches": ("Quartz Watch", "36mm|40mm", "Minimalist|Waterproof|Silicone Strap|Ultra Thin", "for Women|with Gift Box"),
    "Accessories > Sunglasses": ("Sunglasses", "52mm|56mm", "Polarized|Retro|Lightweight|Scratch Resistant", "for Driving|with Pouch"),
    "Electronics > Headphones": ("Wireless Headphones", "40 Hours|60 Hours", "Noise Cancelling|Foldable|Deep Bass|Over-Ear", "for Travel|with Microphone"),
    "Electronics > Speakers": ("Bluetooth Speaker", "10W|20W", "Portable|Waterproof|Stereo Sound|Rechargeable", "for Outdoor Parties|with Strap"),
    "Electronics > Cases": ("Phone Case", "6.1 Inch|6.7 Inch", "Shockproof|Soft Silicone|Slim|Matte Finish", "with Card Holder|with Camera Guard"),
    "Home > Lamps": ("Table Lamp", "35cm|45cm", "Dimmable|Linen Shade|Touch Control|Warm Light", "for Bedroom|with Bulb"),
    "Home > Clocks": ("Wall Clock", "25cm|30cm", "Silent|Battery Operated|Nordic Style|Easy Read", "for Living Room|for Classroom"),
    "Garden > Pots": ("Plant Pot", "14cm|18cm", "Glazed Ceramic|Frost Proof|Handmade|Self-Watering", "for Indoor Plants|with Saucer"),
}  # fmt: skip


def sample_products() -> Iterator[dict[str, str]]:
    random = Random(1)
    for turn in range(EACH):
        for number, (category, (kind, *options)) in enumerate(KINDS.items()):
            sizes, features, uses = (each.split("|") for each in options)
            brand, colour = random.choice(BRANDS), list(COLOURS)[(turn + number) % len(COLOURS)]
            size, use = random.choice(sizes), random.choice(uses)
            first, second, third = random.sample(features, 3)
            hype, more_hype = random.sample(FILLER, 2)
            phrases = random.choice(
                [
                    [hype, more_hype, first, second, third, size, colour, brand, kind, use],
                    [hype, brand, first, second, colour, size, third, kind, use, more_hype],
                    [size, hype, first, second, third, colour, kind, use, brand],
                    [brand, hype, more_hype, first, colour, second, kind, size, use],
                    [hype, first, second, kind, use, size, colour, more_hype],
                    [brand, first, kind, use, size, colour],  # some titles are fine as they are
                ]
            )
            sku = f"SAMPLE-{turn * len(KINDS) + number + 1:03}"
            yield {
                "id": sku,
                "title": " ".join(phrases),
                "brand": brand,
                "category": category,
                "image": f"{sku}.png",
                "description": f"An invented product for trying titlelab. {first}; {second.lower()}; {third.lower()}.",
                "color": colour,
                "size": size,
            }
