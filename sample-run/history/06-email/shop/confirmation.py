from email.message import EmailMessage

from shop.catalogue import money


def confirmation(basket, address):
    message = EmailMessage()
    message["To"] = address
    message["Subject"] = "Your Kettle Lane Tea order"
    message.set_content("\n".join(f"{count} × {tea.name}: {money(pence)}" for tea, count, pence in basket.lines()))
    return message
